package io.rdmasim.runner.cli;

/** What the process's exit status means. */
final class ExitStatus {
    static final int OK = 0;
    /** An expectation or an app failed, or a replay diverged. */
    static final int FAILED = 1;

    static final int BAD_INPUT = 2;
    static final int INFRASTRUCTURE = 3;

    private ExitStatus() {}
}
