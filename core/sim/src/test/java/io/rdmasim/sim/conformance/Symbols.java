package io.rdmasim.sim.conformance;

import io.rdmasim.sim.wire.Psn;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/**
 * Names the values that differ from run to run, in the order in which they turn up. Two runs then read the same exactly
 * if their ids, keys and sequence numbers relate to each other in the same way.
 */
final class Symbols {
    private static final int PSN_REACH = 1 << 12;
    private static final Pattern IN_LOGS =
            Pattern.compile("\\b(qpn|qp_num|src_qp|[sr]q_psn|addr|rkey|local_id|remote_id)=(\\w+)");

    private final Map<String, List<Object>> seen = new HashMap<>();
    private final Map<Integer, Long> firstAddresses = new HashMap<>();

    String of(String kind, Object value) {
        List<Object> values = seen.computeIfAbsent(kind, unused -> new ArrayList<>());
        if (!values.contains(value)) {
            values.add(value);
        }
        return kind + "#" + values.indexOf(value);
    }

    /** 0 means none, and 1 is the same queue pair everywhere. */
    String number(String kind, int value) {
        return value == 0 || (value == 1 && kind.equals("qp")) ? String.valueOf(value) : of(kind, value);
    }

    /** Relative to the first of its sequence. */
    String psn(String kind, int psn) {
        for (Object first : seen.getOrDefault(kind, List.of())) {
            int distance = Psn.distance(psn, (int) first);
            if (distance >= 0 && distance < PSN_REACH) {
                return of(kind, first) + "+" + distance;
            }
        }
        return of(kind, psn) + "+0";
    }

    /** Relative to the first that was used with the key. */
    String address(Side owner, int rkey, long address) {
        return of("key" + owner, rkey) + "+" + (address - firstAddresses.computeIfAbsent(rkey, unused -> address));
    }

    String inLog(Side side, String line) {
        return IN_LOGS.matcher(line).replaceAll(field -> {
            long value = Long.decode(field.group(2));
            return field.group(1) + "="
                    + switch (field.group(1)) {
                        case "sq_psn", "rq_psn" -> psn("psn", (int) value);
                        case "addr" -> of("addr", value);
                        case "rkey" -> of("key" + side, (int) value);
                        case "local_id", "remote_id" -> number("id", (int) value);
                        default -> number("qp", (int) value);
                    };
        });
    }
}
