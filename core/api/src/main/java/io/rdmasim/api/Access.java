package io.rdmasim.api;

/** ibv_access_flags. Combine them with {@code |}. */
public final class Access {
    public static final int LOCAL_WRITE = 1;
    public static final int REMOTE_WRITE = 2;
    public static final int REMOTE_READ = 4;
    public static final int REMOTE_ATOMIC = 8;
    public static final int MW_BIND = 16;

    private Access() {}
}
