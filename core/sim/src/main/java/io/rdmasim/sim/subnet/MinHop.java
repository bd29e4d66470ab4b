package io.rdmasim.sim.subnet;

/** Min-hop routing, which allows every port on a shortest path to the destination. */
final class MinHop extends NextHops {
    MinHop(SwitchGraph graph) {
        super(graph);
    }

    @Override
    void findTo(int target) {
        startAt(target);
        for (int i = 0; i < reached; i++) {
            int at = order[i];
            int[] neighbours = graph.neighbours[at];
            for (int port = 1; port < neighbours.length; port++) {
                int next = neighbours[port];
                if (next != SwitchGraph.NONE && distance[next] == SwitchGraph.NONE) {
                    reach(next, distance[at] + 1);
                } else if (next != SwitchGraph.NONE && distance[next] < distance[at]) {
                    choices[at][choiceCount[at]++] = port;
                }
            }
        }
    }
}
