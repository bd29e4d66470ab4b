package io.rdmasim.sim.linux;

/** The means, and the permission, to start real processes. */
public interface Launcher {
    /** Returns a session for one shard. It costs nothing until it starts a process. */
    Session open();

    /** The real processes of one shard. One thread uses it at a time, but any may close it. */
    interface Session extends AutoCloseable {
        /**
         * Starts a program, and returns its first thread, which has not run any of the program's own code.
         *
         * @param label names the program in files that are written about it, such as {@code h1-server}
         * @throws ProgramException if the program is refused, or cannot be intercepted
         */
        RealThread start(Command command, String label);

        /** Kills the processes that are left, and deletes their folders. */
        @Override
        void close();
    }
}
