package io.rdmasim.runner.cluster;

/** Removes a shutdown hook, and tolerates the JVM's refusal once the shutdown has begun. */
public final class ShutdownHooks {
    private ShutdownHooks() {}

    public static void remove(Thread hook) {
        try {
            Runtime.getRuntime().removeShutdownHook(hook);
        } catch (IllegalStateException shuttingDown) {
            // The shutdown has begun, so the hook is running and is left to finish.
        }
    }
}
