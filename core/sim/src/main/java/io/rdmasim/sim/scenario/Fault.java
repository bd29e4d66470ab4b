package io.rdmasim.sim.scenario;

import io.rdmasim.api.Time;
import io.rdmasim.sim.fabric.Topology;
import io.rdmasim.sim.subnet.SmSettings;
import io.rdmasim.sim.wire.LinkRate;
import io.rdmasim.sim.wire.PacketKind;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * A fault of the scenario.
 *
 * @param length how long each repetition lasts; {@link Time#NEVER} for the rest of the run
 * @param pick how many of the targets each repetition hits
 */
public record Fault(
        Effect effect,
        long at,
        long length,
        long every,
        int times,
        List<Target> targets,
        int pick,
        Rolling rolling,
        Changes changes) {
    /**
     * A switch or adapters of one machine, and those of their cabled ports that the fault acts on.
     *
     * @param ifMaster it is spared unless the subnet manager on its first node is a master when the fault begins
     */
    public record Target(List<Integer> nodes, List<Topology.PortRef> ports, boolean ifMaster) {
        public int node() {
            return nodes.get(0);
        }
    }

    /** Takes the targets a batch at a time. The gap counts from the end of the one before, or from its start if it has none. */
    public record Rolling(int batch, long gap) {
        public static final Rolling ALL_AT_ONCE = new Rolling(Integer.MAX_VALUE, 0);
    }

    /**
     * What the targets come back with.
     *
     * @param rate of their links; null to keep it
     * @param apps by their place in the scenario
     */
    public record Changes(@Nullable LinkRate rate, NavigableMap<Integer, Deployment> apps, List<SmSettings> managers) {
        public static Changes none() {
            return new Changes(null, new TreeMap<>(), List.of());
        }
    }

    /** Which packets on a target's cables are hit. */
    public enum Direction {
        BOTH,
        /** Those that it sends. */
        OUT,
        IN;

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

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
        ADDR_CHANGE,
        PAUSE,
        SWITCH_DOWN,
        SM_RESTART,
        SPLIT;

        /** Whether it acts on a whole machine, whichever of its adapters was named. */
        public boolean takesWholeMachine() {
            return this == RESTART || this == CRASH || this == PAUSE;
        }

        boolean cutsCables() {
            return this == PORT_DOWN || this == SPLIT || this == CRASH || this == SWITCH_DOWN;
        }

        boolean reachesCables() {
            return switch (this) {
                case PORT_DOWN, PORT_UP, LATENCY, LOSS, CORRUPT, DUPLICATE, REORDER, CRASH, SWITCH_DOWN, SPLIT -> true;
                case RESTART, DROP, DEVICE_REMOVE, ADDR_CHANGE, PAUSE, SM_RESTART -> false;
            };
        }

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT).replace('_', '-');
        }
    }

    /** What the fault does. Each kind reads only its own settings. */
    public record Effect(
            Kind kind, long delay, long jitter, double rate, Direction direction, Set<PacketKind> packets, long count) {
        public static Effect of(Kind kind) {
            return atRandom(kind, 0, 0, Direction.BOTH);
        }

        public static Effect latency(long delay, long jitter, Direction direction) {
            return new Effect(Kind.LATENCY, delay, jitter, 0, direction, EnumSet.noneOf(PacketKind.class), 0);
        }

        /** Befalls each packet with probability {@code rate}. A reordered one is held back for up to {@code delay}. */
        public static Effect atRandom(Kind kind, double rate, long delay, Direction direction) {
            return new Effect(kind, delay, 0, rate, direction, EnumSet.noneOf(PacketKind.class), 0);
        }

        /** {@code count} is per host and repetition. */
        public static Effect drop(Set<PacketKind> packets, long count) {
            return new Effect(Kind.DROP, 0, 0, 0, Direction.BOTH, packets, count);
        }
    }
}
