package io.rdmasim.analysis.series;

import io.rdmasim.sim.observe.Resolution;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Rows of equal width, from time 0 to the latest time at which anything was recorded. When there would be too many, neighbours
 * merge. The result depends only on what was recorded, and not on the order.
 */
final class Grid {
    /** How the values of one row combine. */
    enum Merge {
        SUM(0),
        MAX(0),
        MIN(Long.MAX_VALUE);

        private final long empty;

        Merge(long empty) {
            this.empty = empty;
        }

        private long apply(long one, long other) {
            return switch (this) {
                case SUM -> one + other;
                case MAX -> Math.max(one, other);
                case MIN -> Math.min(one, other);
            };
        }
    }

    private final int mostRows;
    private final List<Track> tracks = new ArrayList<>();
    private long width;
    private int used;

    Grid(int mostRows) {
        this.mostRows = mostRows;
        width = Resolution.widthAt(0, mostRows);
    }

    Track track(Merge merge) {
        Track track = new Track(merge);
        tracks.add(track);
        return track;
    }

    long width() {
        return width;
    }

    /** Returns the number of rows up to the last in which anything was recorded. */
    int used() {
        return used;
    }

    /** Makes the rows reach {@code time}, and returns the row that holds it. */
    int cover(long time) {
        if (time / width >= used) {
            long wider = Resolution.widthAt(time, mostRows);
            if (wider > width) {
                long factor = wider / width;
                tracks.forEach(track -> track.widen(factor));
                width = wider;
            }
            used = (int) (time / width) + 1;
        }
        return (int) (time / width);
    }

    /** One value for each row. It takes no memory until a value is recorded. */
    final class Track {
        private final Merge merge;
        private long[] values = {};

        private Track(Merge merge) {
            this.merge = merge;
        }

        void record(long time, long value) {
            if (value == merge.empty) {
                return;
            }
            int row = cover(time);
            int length = values.length;
            if (row >= length) {
                values = Arrays.copyOf(values, Math.min(mostRows, 2 * row + 1));
                Arrays.fill(values, length, values.length, merge.empty);
            }
            values[row] = merge.apply(values[row], value);
        }

        long get(int row) {
            return row < values.length ? values[row] : merge.empty;
        }

        private void widen(long factor) {
            for (int row = 1; row < values.length; row++) {
                int wide = (int) (row / factor);
                values[wide] = merge.apply(values[wide], values[row]);
                values[row] = merge.empty;
            }
        }
    }
}
