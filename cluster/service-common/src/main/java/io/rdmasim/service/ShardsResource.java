package io.rdmasim.service;

import io.rdmasim.kafka.ShardKeeper;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import java.util.List;

/** The shards that this service is running. */
@Path("/api/shards")
public class ShardsResource {
    private final ShardService service;

    ShardsResource(ShardService service) {
        this.service = service;
    }

    @GET
    public List<ShardKeeper.Holding> shards() {
        return service.keeper().holdings();
    }
}
