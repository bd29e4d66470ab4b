package io.rdmasim.service;

import io.rdmasim.sim.observe.Table;
import io.rdmasim.sim.scenario.Inspection;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.NotFoundException;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import java.util.List;
import java.util.stream.Stream;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.eclipse.microprofile.openapi.annotations.tags.Tag;

@Path("/api/runs/{id}/nodes")
@Tag(name = "Nodes", description = "The nodes that this service is running")
public class NodesResource {
    private final ShardService service;

    NodesResource(ShardService service) {
        this.service = service;
    }

    @GET
    @Operation(summary = "List them")
    public List<String> names(@PathParam("id") String id) {
        return service.inspect(
                id,
                (shard, scenario) ->
                        shard.nodes().values().stream().map(node -> node.spec().name()));
    }

    @GET
    @Path("{name}")
    @Operation(summary = "Get a node's ports and counters, and a host's queue pairs and ids or a switch's routes")
    public List<Table> node(@PathParam("id") String id, @PathParam("name") String name) {
        List<Table> tables = service.inspect(
                id,
                (shard, scenario) -> shard.nodes().values().stream()
                        .filter(node -> node.spec().name().equals(name))
                        .flatMap(node -> Stream.concat(
                                Inspection.of(node, scenario.topology()).stream(),
                                Inspection.inDepth(node, scenario.topology()).stream())));
        if (tables.isEmpty()) {
            throw new NotFoundException("this service does not run a node '" + name + "'");
        }
        return tables;
    }
}
