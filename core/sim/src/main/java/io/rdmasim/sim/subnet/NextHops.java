package io.rdmasim.sim.subnet;

import java.util.Arrays;

/** The ports that a routing engine allows each switch to use towards one destination switch. */
abstract sealed class NextHops permits MinHop, UpDown {
    final SwitchGraph graph;

    /**
     * The first {@link #reached} entries are the switches that can reach the destination. The destination comes first,
     * and every switch comes after its next hops.
     */
    final int[] order;

    int reached;

    /** The allowed ports of each switch. {@link #choiceCount} says how many entries are valid. */
    final int[][] choices;

    final int[] choiceCount;
    final int[] distance;

    NextHops(SwitchGraph graph) {
        this.graph = graph;
        order = new int[graph.size];
        choices = Arrays.stream(graph.neighbours).map(int[]::clone).toArray(int[][]::new);
        choiceCount = new int[graph.size];
        distance = new int[graph.size];
    }

    abstract void findTo(int target);

    /** Starts the routing of one LID. Each switch must then choose its port before its next hops choose theirs. */
    void beginLid() {}

    /** Returns how many of a switch's first choices are still allowed, given what other switches have chosen. */
    int open(int at) {
        return choiceCount[at];
    }

    void took(int at, int port) {}

    final void startAt(int target) {
        Arrays.fill(distance, SwitchGraph.NONE);
        Arrays.fill(choiceCount, 0);
        reached = 0;
        reach(target, 0);
    }

    final void reach(int at, int hops) {
        distance[at] = hops;
        order[reached++] = at;
    }
}
