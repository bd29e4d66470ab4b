package io.rdmasim.sim.linux;

/** What stat says that a simulated file is. */
public enum FileType {
    PIPE(0x1, "rw-------"),
    /** Every simulated device has the numbers of /dev/null, which is what its descriptor really holds. */
    DEVICE(0x2, "rw-rw-rw-"),
    DIRECTORY(0x4, "r-xr-xr-x"),
    REGULAR(0x8, "r--r--r--"),
    LINK(0xa, "rwxrwxrwx"),
    SOCKET(0xc, "rwxrwxrwx");

    private final int code;
    private final int permissions;

    FileType(int code, String permissions) {
        this.code = code;
        this.permissions = Integer.parseInt(permissions.replaceAll("[rwx]", "1").replace('-', '0'), 2);
    }

    /** The {@code d_type} of a directory entry. */
    public int code() {
        return code;
    }

    /** The {@code st_mode} of stat. */
    public int mode() {
        return code << 12 | permissions;
    }
}
