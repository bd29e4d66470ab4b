package io.rdmasim.sim.host.nic;

import io.rdmasim.sim.wire.Frame;
import io.rdmasim.sim.wire.PacketKind;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** The {@code drop} faults that act on what a host sends. */
public final class PacketFilter {
    private static final class Rule {
        final int fault;
        final Set<PacketKind> kinds;
        long left;

        Rule(int fault, Set<PacketKind> kinds, long count) {
            this.fault = fault;
            this.kinds = kinds;
            left = count;
        }
    }

    private final List<Rule> rules = new ArrayList<>();

    public void add(int fault, Set<PacketKind> kinds, long count) {
        rules.add(new Rule(fault, kinds, count));
    }

    public void lift(int fault) {
        rules.removeIf(rule -> rule.fault == fault);
    }

    /** Whether a rule takes this frame, which then counts against that rule. */
    public boolean takes(Frame frame) {
        for (int i = 0; i < rules.size() && frame.isEndToEnd(); i++) {
            Rule rule = rules.get(i);
            if (rule.kinds.contains(PacketKind.of(frame))) {
                if (--rule.left == 0) {
                    rules.remove(i);
                }
                return true;
            }
        }
        return false;
    }
}
