package io.rdmasim.sim.linux.fs;

import io.rdmasim.sim.linux.Call;
import io.rdmasim.sim.linux.FileType;
import io.rdmasim.sim.linux.UserMemory;

/** What stat and statx say of a simulated file. */
final class Stat {
    private static final int STAT_BYTES = 144;
    private static final int STATX_BYTES = 256;
    private static final int STATX_BASIC_STATS = 0x7ff;
    private static final int BLOCK_BYTES = 4096;
    private static final int NULL_MAJOR = 1;
    private static final int NULL_MINOR = 3;

    private Stat() {}

    static long write(Call call, long address, FileType type) {
        call.memory()
                .write(
                        address,
                        UserMemory.newStruct(STAT_BYTES)
                                .putLong(8, 1)
                                .putLong(16, 1)
                                .putInt(24, type.mode())
                                .putLong(40, type == FileType.DEVICE ? NULL_MAJOR << Byte.SIZE | NULL_MINOR : 0)
                                .putLong(56, BLOCK_BYTES));
        return 0;
    }

    static long writeExtended(Call call, long address, FileType type) {
        boolean device = type == FileType.DEVICE;
        call.memory()
                .write(
                        address,
                        UserMemory.newStruct(STATX_BYTES)
                                .putInt(0, STATX_BASIC_STATS)
                                .putInt(4, BLOCK_BYTES)
                                .putInt(16, 1)
                                .putShort(28, (short) type.mode())
                                .putLong(32, 1)
                                .putInt(128, device ? NULL_MAJOR : 0)
                                .putInt(132, device ? NULL_MINOR : 0));
        return 0;
    }
}
