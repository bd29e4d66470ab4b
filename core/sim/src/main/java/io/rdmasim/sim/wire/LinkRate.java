package io.rdmasim.sim.wire;

import static io.rdmasim.api.Time.SECOND;

import io.rdmasim.api.Time;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A link's width and speed as management reports them, and the rate at which it moves packets. */
public record LinkRate(int lanes, LaneSpeed speed, long bitsPerSecond) {
    /** Widths in the order of their bits in PortInfo. */
    private static final List<Integer> WIDTHS = List.of(1, 4, 8, 12, 2);

    /** Nominal Gb/s in the order of a path record's rate codes, which start at 2. */
    private static final double[] PATH_RATES = {
        2.5, 10, 30, 5, 20, 40, 60, 80, 120, 14, 56, 112, 168, 25, 100, 200, 300, 28, 50, 400, 600, 800, 1200
    };

    public static boolean isWidth(int lanes) {
        return WIDTHS.contains(lanes);
    }

    public static LinkRate of(int lanes, LaneSpeed speed) {
        return new LinkRate(lanes, speed, lanes * speed.dataBitsPerSecond());
    }

    /**
     * Decodes PortInfo's width and speed codes, or returns null if the width is invalid. The highest set bit counts.
     */
    public static @Nullable LinkRate ofCodes(int width, int speed, int extendedSpeed) {
        if (width < 1 || width >= 1 << WIDTHS.size()) {
            return null;
        }
        int extended = Integer.highestOneBit(extendedSpeed);
        return of(
                lanesOf(Integer.highestOneBit(width)),
                LaneSpeed.of(extended > 0 ? LaneSpeed.QDR.code() : Integer.highestOneBit(speed), extended));
    }

    /** Returns a link with exactly this data rate, which is reported as the slowest 4x link that could carry it. */
    public static LinkRate ofBitsPerSecond(long bitsPerSecond) {
        for (LaneSpeed speed : LaneSpeed.values()) {
            if (4 * speed.dataBitsPerSecond() >= bitsPerSecond) {
                return new LinkRate(4, speed, bitsPerSecond);
            }
        }
        return new LinkRate(4, LaneSpeed.XDR, bitsPerSecond);
    }

    /** The time to put this many bytes on the link. */
    public long timeFor(int bytes) {
        return timeFor(bytes, bitsPerSecond);
    }

    public static long timeFor(int bytes, long bitsPerSecond) {
        return bytes * 8L * SECOND / bitsPerSecond;
    }

    /** How many bytes the link carries in this time. */
    public long bytesIn(long time) {
        return (long) (Time.toSeconds(time) * bitsPerSecond / 8);
    }

    public double nominalGbps() {
        return lanes * speed.nominalGbps();
    }

    /** The code of the fastest path rate that this link reaches. */
    public int pathRateCode() {
        return pathRateCodeOf(nominalGbps());
    }

    /** The code of the fastest path rate that is at most this many nominal Gb/s, or 0 if that is 0. */
    public static int pathRateCodeOf(double gbps) {
        int best = 0;
        for (int i = 1; i < PATH_RATES.length; i++) {
            if (PATH_RATES[i] <= gbps && PATH_RATES[i] > PATH_RATES[best]) {
                best = i;
            }
        }
        return gbps == 0 ? 0 : best + 2;
    }

    /** The nominal Gb/s that a path record's rate code stands for; 0 for a code that names none. */
    public static double gbpsOfPathRate(int code) {
        return code < 2 || code >= PATH_RATES.length + 2 ? 0 : PATH_RATES[code - 2];
    }

    /**
     * Returns the time between the starts of two packets at a static rate, or 0 if that rate does not limit the link.
     */
    public long intervalAt(double staticRateGbps, int bytes) {
        boolean slower = staticRateGbps < nominalGbps() && staticRateGbps < gbpsOfPathRate(pathRateCode());
        return slower ? (long) (timeFor(bytes) * nominalGbps() / staticRateGbps) : 0;
    }

    public int widthCode() {
        return 1 << WIDTHS.indexOf(lanes);
    }

    static int lanesOf(int widthCode) {
        return WIDTHS.get(Integer.numberOfTrailingZeros(widthCode));
    }

    @Override
    public String toString() {
        return lanes + "x" + speed;
    }
}
