package io.rdmasim.analysis.evidence;

/**
 * Where in a file something is seen.
 *
 * @param unit "packet" or "line"
 * @param number counted from 1, as Wireshark and editors count
 * @param nanos the time there, or {@link #NO_TIME}
 * @param node the address or the machine that it concerns, or nothing if the file does not name it
 */
public record Place(String unit, long number, long nanos, String node) {
    public static final long NO_TIME = Long.MIN_VALUE;

    @Override
    public String toString() {
        return unit + " " + number;
    }
}
