package io.rdmasim.sim.host.nic;

import io.rdmasim.sim.observe.DropReason;
import io.rdmasim.sim.wire.Frame;
import io.rdmasim.sim.wire.PacketKind;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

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

    private final List<Rule> rules = new ArrayList<>();

    /** {@code listedAs} is the place of the fault in the scenario. */
    public void add(int fault, int listedAs, Set<PacketKind> kinds, long count) {
        rules.add(new Rule(fault, listedAs, kinds, count));
    }

    public void lift(int fault) {
        rules.removeIf(rule -> rule.fault == fault);
    }

    /** Dooms the frame if a rule takes it, which then counts against that rule. */
    public void apply(Frame frame) {
        for (int i = 0; i < rules.size() && frame.isEndToEnd(); i++) {
            Rule rule = rules.get(i);
            if (rule.kinds.contains(PacketKind.of(frame))) {
                if (--rule.left == 0) {
                    rules.remove(i);
                }
                frame.doom = DropReason.FILTER;
                frame.doomedBy = rule.listedAs;
                return;
            }
        }
    }
}
