package io.rdmasim.system;

import io.rdmasim.api.App;
import io.rdmasim.api.AppContext;
import java.util.ArrayList;
import java.util.List;

/** Holds as much memory as a storm does, in a fraction of the time. */
public final class HungryApp implements App {
    static final int MEBIBYTES = 400;

    private final AppContext process;
    private final List<byte[]> held = new ArrayList<>();

    public HungryApp(AppContext process) {
        this.process = process;
    }

    @Override
    public void start() {
        while (held.size() < MEBIBYTES) {
            held.add(new byte[1 << 20]);
        }
        process.print("holding " + held.size() + " MiB");
    }
}
