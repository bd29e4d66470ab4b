package io.rdmasim.sim.wire;

/** The InfiniBand link generations, with the data rate of one physical lane. */
public enum LaneSpeed {
    SDR(2_000_000_000L, 2.5, 1, 0),
    DDR(4_000_000_000L, 5, 2, 0),
    QDR(8_000_000_000L, 10, 4, 0),
    /** A vendor's extension, which PortInfo shows as QDR. */
    FDR10(10_000_000_000L, 10, 4, 0),
    FDR(13_636_363_636L, 14, 4, 1),
    EDR(25_000_000_000L, 25, 4, 2),
    HDR(50_000_000_000L, 50, 4, 4),
    NDR(100_000_000_000L, 100, 4, 8),
    /** XDR has NDR's code in PortInfo's first extended speed field. A second field tells the two apart. */
    XDR(200_000_000_000L, 200, 4, 8);

    private static final LaneSpeed[] ALL = values();

    private final long dataBitsPerSecond;
    private final double nominalGbps;
    private final int code;
    private final int extendedCode;

    LaneSpeed(long dataBitsPerSecond, double nominalGbps, int code, int extendedCode) {
        this.dataBitsPerSecond = dataBitsPerSecond;
        this.nominalGbps = nominalGbps;
        this.code = code;
        this.extendedCode = extendedCode;
    }

    /** Returns the data rate of one lane, without the overhead of line coding. */
    public long dataBitsPerSecond() {
        return dataBitsPerSecond;
    }

    double nominalGbps() {
        return nominalGbps;
    }

    int code() {
        return code;
    }

    int extendedCode() {
        return extendedCode;
    }

    static LaneSpeed of(int code, int extendedCode) {
        for (LaneSpeed speed : ALL) {
            if (speed.code == code && speed.extendedCode == extendedCode) {
                return speed;
            }
        }
        return SDR;
    }
}
