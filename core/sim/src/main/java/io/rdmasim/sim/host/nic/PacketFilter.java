package io.rdmasim.sim.host.nic;

import io.rdmasim.sim.wire.DropReason;
import io.rdmasim.sim.wire.Frame;
import io.rdmasim.sim.wire.PacketKind;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** The {@code drop} faults that act on what a host sends. */
public final class PacketFilter {
    private static final class Rule {
        final int fault;
        final int listedAs;
        final Set<PacketKind> kinds;
        long left;

        Rule(int fault, int listedAs, Set<PacketKind> kinds, long count) {
            this.fault = fault;
            this.listedAs = listedAs;
            this.kinds = kinds;
            left = count;
        }
    }

    private List<Rule> rules = List.of();

    /** Adds a rule that drops {@code count} packets. {@code listedAs} is the fault's position in the scenario. */
    public void add(int fault, int listedAs, Set<PacketKind> kinds, long count) {
        rules = Stream.concat(rules.stream(), Stream.of(new Rule(fault, listedAs, kinds, count)))
                .toList();
    }

    public void lift(int fault) {
        rules = rules.stream().filter(rule -> rule.fault != fault).toList();
    }

    /** Marks the frame to be dropped if a rule matches it, and counts it against the first such rule. */
    public void apply(Frame frame) {
        for (int i = 0; i < rules.size() && frame.isEndToEnd(); i++) {
            Rule rule = rules.get(i);
            if (rule.kinds.contains(PacketKind.of(frame))) {
                if (--rule.left == 0) {
                    rules = rules.stream().filter(other -> other != rule).toList();
                }
                frame.dropReason = DropReason.FILTER;
                frame.dropFault = rule.listedAs;
                return;
            }
        }
    }
}
