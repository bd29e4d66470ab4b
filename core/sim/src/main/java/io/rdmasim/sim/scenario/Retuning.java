package io.rdmasim.sim.scenario;

import io.rdmasim.api.App;
import io.rdmasim.api.AppContext;
import io.rdmasim.sim.apps.Client;
import io.rdmasim.sim.apps.Server;
import io.rdmasim.sim.apps.SocketClient;
import io.rdmasim.sim.host.AppProcess;
import io.rdmasim.sim.host.Host;
import io.rdmasim.sim.ulp.nvmeof.NvmeHost;
import java.util.function.Function;

/** Changes an app's settings in mid-run. */
public final class Retuning {
    private Retuning() {}

    /**
     * Each later start uses the new program. A running built-in client, server or NVMe-oF host takes its timers at once.
     * Returns false if a process keeps the old settings until it is restarted.
     */
    public static boolean apply(Host host, int index, Function<AppContext, App> program) {
        host.replaceApp(index, program);
        AppProcess process = host.process(index);
        App running = process == null ? null : process.app();
        if (process == null || running == null) {
            return true;
        }
        boolean tunable = running instanceof Client
                || running instanceof Server
                || running instanceof SocketClient
                || running instanceof NvmeHost;
        // These only store their arguments until they are started.
        App next = tunable ? program.apply(process) : null;
        if (running instanceof Client old && next instanceof Client changed) {
            old.retune(changed);
        } else if (running instanceof Server old && next instanceof Server changed) {
            old.retune(changed);
        } else if (running instanceof SocketClient old && next instanceof SocketClient changed) {
            old.retune(changed);
        } else if (running instanceof NvmeHost old && next instanceof NvmeHost changed) {
            old.retune(changed);
        } else {
            return false;
        }
        return true;
    }
}
