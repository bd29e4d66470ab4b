package io.rdmasim.service;

import io.rdmasim.kafka.ShardKeeper;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import java.util.List;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.eclipse.microprofile.openapi.annotations.tags.Tag;

/** The shards that this service is running. */
@Path("/api/shards")
@Tag(name = "Shards")
public class ShardsResource {
    private final ShardService service;

    ShardsResource(ShardService service) {
        this.service = service;
    }

    @GET
    @Operation(summary = "List the shards that this service is running")
    public List<ShardKeeper.Holding> shards() {
        return service.keeper().holdings();
    }
}
