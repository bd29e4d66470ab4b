package io.rdmasim.sim.scenario;

import io.rdmasim.sim.fabric.Topology;
import io.rdmasim.sim.wire.PacketKind;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/**
 * A fault of the scenario.
 *
 * @param length how long each repetition lasts; {@link Time#NEVER} for the rest of the run
 * @param pick how many of the targets each repetition hits
 */
public record Fault(Effect effect, long at, long length, long every, int times, List<Target> targets, int pick) {
    /** A node, and those of its cabled ports that the fault acts on. */
    public record Target(int node, List<Topology.PortRef> ports) {}

    /** The faults, by the names that scenarios use. */
    public enum Kind {
        PORT_DOWN,
        PORT_UP,
        RESTART,
        CRASH,
        LATENCY,
        LOSS,
        DROP,
        CORRUPT,
        DUPLICATE,
        REORDER,
        DEVICE_REMOVE,
        ADDR_CHANGE;

        /** The others act on hosts. */
        public boolean actsOnCables() {
            return switch (this) {
                case PORT_DOWN, PORT_UP, LATENCY, LOSS, CORRUPT, DUPLICATE, REORDER -> true;
                case RESTART, CRASH, DROP, DEVICE_REMOVE, ADDR_CHANGE -> false;
            };
        }

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT).replace('_', '-');
        }
    }

    /** What the fault does. Each kind reads only its own settings. */
    public record Effect(Kind kind, long delay, long jitter, double rate, Set<PacketKind> packets, long count) {
        public static Effect of(Kind kind) {
            return new Effect(kind, 0, 0, 0, EnumSet.noneOf(PacketKind.class), 0);
        }

        public static Effect latency(long delay, long jitter) {
            return new Effect(Kind.LATENCY, delay, jitter, 0, EnumSet.noneOf(PacketKind.class), 0);
        }

        /** Befalls each packet with probability {@code rate}. A reordered one is held back for up to {@code delay}. */
        public static Effect atRandom(Kind kind, double rate, long delay) {
            return new Effect(kind, delay, 0, rate, EnumSet.noneOf(PacketKind.class), 0);
        }

        /** {@code count} is per host and repetition. */
        public static Effect drop(Set<PacketKind> packets, long count) {
            return new Effect(Kind.DROP, 0, 0, 0, packets, count);
        }
    }
}
