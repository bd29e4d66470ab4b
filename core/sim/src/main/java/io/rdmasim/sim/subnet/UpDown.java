package io.rdmasim.sim.subnet;

import java.util.Arrays;
import java.util.stream.IntStream;

/**
 * Up/down routing: the shortest paths that never go up after going down, which rules out credit loops. A forwarding
 * table cannot depend on where a packet came from, so a switch that receives a LID's packets from above must send them
 * down.
 */
final class UpDown extends NextHops {
    private final int[] rank;
    private final boolean[] canDescend;
    private final boolean[] enteredFromAbove;

    /** How many of each switch's choices lead down. They come first in its list. */
    private final int[] descentCount;

    private boolean alwaysDescend;

    UpDown(SwitchGraph graph, int[] rank) {
        super(graph);
        this.rank = rank;
        canDescend = new boolean[graph.size];
        enteredFromAbove = new boolean[graph.size];
        descentCount = new int[graph.size];
    }

    /**
     * Finds the next hops towards a switch. A switch that takes a shorter path upwards can leave those above it without
     * a legal path. In that case the search is repeated, and every switch that can go down must do so.
     */
    @Override
    void findTo(int target) {
        begin(target);
        spread(true, true);
        alwaysDescend = IntStream.range(0, graph.size)
                .anyMatch(at -> graph.hostsAt[at] > 0 && distance[at] == SwitchGraph.NONE);
        if (alwaysDescend) {
            begin(target);
            spread(true, false);
            spread(false, true);
        }
        for (int i = reached - 1; i > 0; i--) {
            int at = order[i];
            addChoices(at, true);
            descentCount[at] = choiceCount[at];
            if (!alwaysDescend || descentCount[at] == 0) {
                addChoices(at, false);
            }
        }
    }

    @Override
    void beginLid() {
        Arrays.fill(enteredFromAbove, false);
    }

    @Override
    int open(int at) {
        return enteredFromAbove[at] ? descentCount[at] : choiceCount[at];
    }

    @Override
    void took(int at, int port) {
        int next = graph.neighbours[at][port];
        enteredFromAbove[next] |= descends(at, next);
    }

    private void begin(int target) {
        startAt(target);
        Arrays.fill(canDescend, false);

        canDescend[target] = true;
    }

    /** Searches breadth first from the switches that have a path, adding the neighbours that may send to them. */
    private void spread(boolean downwards, boolean upwards) {
        int known = reached;
        for (int old = 0, fresh = known; old < known || fresh < reached; ) {
            boolean takeOld = old < known && (fresh == reached || distance[order[old]] <= distance[order[fresh]]);
            int at = order[takeOld ? old++ : fresh++];
            for (int from : graph.neighbours[at]) {
                boolean descent = from != SwitchGraph.NONE && descends(from, at);
                if (from == SwitchGraph.NONE || !(descent ? downwards && canDescend[at] : upwards)) {
                    continue;
                }
                if (distance[from] == SwitchGraph.NONE) {
                    reach(from, distance[at] + 1);
                }
                canDescend[from] |= descent && distance[from] == distance[at] + 1;
            }
        }
    }

    private void addChoices(int at, boolean down) {
        int[] neighbours = graph.neighbours[at];
        for (int port = 1; port < neighbours.length; port++) {
            int next = neighbours[port];
            if (next != SwitchGraph.NONE
                    && distance[next] == distance[at] - 1
                    && descends(at, next) == down
                    && (!down || canDescend[next])) {
                choices[at][choiceCount[at]++] = port;
            }
        }
    }

    /**
     * Tells whether a hop leads down. Within one rank, the switch with the higher GUID counts as lower. As in OpenSM, a
     * cable between two roots leads down in both directions (updn_get_dir).
     */
    private boolean descends(int from, int to) {
        return rank[from] != rank[to]
                ? rank[from] < rank[to]
                : rank[from] == 0 || Long.compareUnsigned(graph.guids[from], graph.guids[to]) < 0;
    }
}
