package io.rdmasim.service;

import io.rdmasim.formats.BadInputException;
import io.rdmasim.sim.fabric.Topology;
import io.rdmasim.sim.fabric.Topology.NodeSpec;
import io.rdmasim.sim.observe.Table;
import io.rdmasim.sim.subnet.SubnetView;
import jakarta.ws.rs.DefaultValue;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import jakarta.ws.rs.QueryParam;
import java.util.List;
import java.util.Optional;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.eclipse.microprofile.openapi.annotations.media.Schema;
import org.eclipse.microprofile.openapi.annotations.parameters.Parameter;
import org.eclipse.microprofile.openapi.annotations.tags.Tag;
import org.jspecify.annotations.Nullable;

@Path("/api/runs/{id}/subnet")
@Tag(name = "Subnet", description = "What the subnet managers that this service is running know")
public class SubnetResource {
    /** Only a master has {@code endPorts}. */
    public record Manager(
            String node,
            String state,
            int saQueue,
            @Schema(nullable = true) @Nullable Table endPorts) {}

    private final ShardService service;

    SubnetResource(ShardService service) {
        this.service = service;
    }

    @GET
    @Operation(summary = "List the managers, with each master's ports and LIDs")
    public List<Manager> managers(@PathParam("id") String id) {
        return service.inspect(
                id,
                (shard, scenario) -> shard.managers().entrySet().stream().map(manager -> {
                    Optional<SubnetView> view = manager.getValue().view();
                    return new Manager(
                            scenario.topology().node(manager.getKey()).name(),
                            manager.getValue().state(),
                            view.map(SubnetView::queueLength).orElse(0),
                            view.map(subnet -> subnet.endPorts(scenario.topology()))
                                    .orElse(null));
                }));
    }

    @GET
    @Path("paths")
    @Operation(summary = "Get each master's paths between two nodes")
    public List<Table> paths(
            @PathParam("id") String id,
            @Parameter(required = true) @QueryParam("from") @DefaultValue("") String from,
            @Parameter(required = true) @QueryParam("to") @DefaultValue("") String to) {
        return service.inspect(id, (shard, scenario) -> {
            long source = guidOf(scenario.topology(), "from", from);
            long destination = guidOf(scenario.topology(), "to", to);
            return shard.managers().values().stream()
                    .flatMap(manager -> manager.view().stream())
                    .map(subnet -> subnet.paths(source, destination));
        });
    }

    private static long guidOf(Topology topology, String parameter, String name) {
        NodeSpec node = topology.node(name);
        if (node == null) {
            throw new BadInputException(parameter, "there is no node '" + name + "'");
        }
        return topology.portGuid(topology.defaultPort(node.id()));
    }
}
