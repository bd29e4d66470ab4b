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
        DROP;

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT).replace('_', '-');
        }
    }

    /** What the fault does. Each kind reads only its own settings. */
    public record Effect(Kind kind, long delay, long jitter, double lossRate, Set<PacketKind> packets, long count) {
        public static Effect of(Kind kind) {
            return new Effect(kind, 0, 0, 0, EnumSet.noneOf(PacketKind.class), 0);
        }

        public static Effect latency(long delay, long jitter) {
            return new Effect(Kind.LATENCY, delay, jitter, 0, EnumSet.noneOf(PacketKind.class), 0);
        }

        public static Effect loss(double rate) {
            return new Effect(Kind.LOSS, 0, 0, rate, EnumSet.noneOf(PacketKind.class), 0);
        }

        /** {@code count} is per host and repetition. */
        public static Effect drop(Set<PacketKind> packets, long count) {
            return new Effect(Kind.DROP, 0, 0, 0, packets, count);
        }
    }
}
