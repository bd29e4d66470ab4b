package io.rdmasim.sim.subnet;

import java.util.Arrays;

/** For one destination switch at a time: the ports by which a routing lets each switch send towards it. */
abstract sealed class NextHops permits MinHop, UpDown {
    final SwitchGraph graph;

    /** The first {@link #reached} are the switches that have a way: the destination, then each after all that it may send to. */
    final int[] order;

    int reached;

    /** By switch, the first {@link #choiceCount} of these. */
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

    /** Switches now choose for one LID, each before those that it may send to. */
    void beginLid() {}

    /** How many of its first choices a switch has, after what others have chosen. */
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
