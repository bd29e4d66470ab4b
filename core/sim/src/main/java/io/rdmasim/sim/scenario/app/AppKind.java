package io.rdmasim.sim.scenario.app;

import io.rdmasim.api.App;
import io.rdmasim.api.AppContext;
import io.rdmasim.sim.keys.FamilyMember;
import java.util.NavigableMap;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * One kind of app: a record of its keys, which makes the program for each host. The kinds are listed here and nowhere
 * else.
 */
public sealed interface AppKind extends FamilyMember
        permits ServerSpec,
                ClientSpec,
                WriteBwSpec,
                SendBwSpec,
                ReadBwSpec,
                RcPingpongSpec,
                UdPingpongSpec,
                RpingSpec,
                NetpipeSpec,
                RstreamSpec,
                NetperfSpec,
                StripedWriteSpec,
                NvmeofHostSpec,
                NvmeofTargetSpec,
                CollectiveSpec,
                ProgramSpec,
                UserAppSpec {

    /** Checks the keys against the rest of the scenario, and gives the program for each host by the host's number. */
    NavigableMap<Integer, Function<AppContext, App>> programs(AppResolver app);

    /** Whether the app may send on the management network. Only then do the shards' horizons allow for its latency. */
    default boolean usesManagementNetwork() {
        return false;
    }

    /**
     * Gives a running instance the timers of {@code changed}, which is made but never started. Returns false if this
     * kind of app takes new settings only when it is restarted.
     */
    default boolean retune(App running, Supplier<App> changed) {
        return false;
    }
}
