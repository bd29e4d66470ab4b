package io.rdmasim.runner.cluster;

/** Taking back a shutdown hook, which the JVM refuses once it has begun to run them. */
public final class ShutdownHooks {
    private ShutdownHooks() {}

    public static void remove(Thread hook) {
        try {
            Runtime.getRuntime().removeShutdownHook(hook);
        } catch (IllegalStateException shuttingDown) {
            // The hook is doing the work.
        }
    }
}
