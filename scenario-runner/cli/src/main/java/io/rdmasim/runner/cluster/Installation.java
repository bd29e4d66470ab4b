package io.rdmasim.runner.cluster;

import io.rdmasim.runtime.InfrastructureException;
import java.nio.file.Path;

/** The unpacked archive that this process was started from. */
public final class Installation {
    private Installation() {}

    public static String script(String name) {
        return file("bin/" + name).toString();
    }

    public static Path file(String name) {
        String home = System.getProperty("rdmasim.home");
        if (home == null) {
            throw new InfrastructureException("cannot find its own files: start rdmasim through bin/rdmasim");
        }
        return Path.of(home, name);
    }
}
