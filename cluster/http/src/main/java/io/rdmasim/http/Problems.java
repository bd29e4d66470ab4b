package io.rdmasim.http;

import io.rdmasim.formats.BadInputException;
import io.rdmasim.kafka.NoSuchRunException;
import io.rdmasim.runtime.AppFailedException;
import io.rdmasim.runtime.InfrastructureException;
import jakarta.ws.rs.NotFoundException;
import jakarta.ws.rs.WebApplicationException;
import jakarta.ws.rs.core.Response;
import org.apache.kafka.common.KafkaException;
import org.jboss.resteasy.reactive.server.ServerExceptionMapper;

/** Every error is answered as {@code {"error": "..."}}. */
public class Problems {
    /** The body of an error. */
    public record Problem(String error) {}

    @ServerExceptionMapper
    public Response badInput(BadInputException failure) {
        return answer(400, failure);
    }

    @ServerExceptionMapper
    public Response noSuchRun(NoSuchRunException failure) {
        return answer(404, failure);
    }

    @ServerExceptionMapper({InfrastructureException.class, KafkaException.class})
    public Response brokerFailed(RuntimeException failure) {
        return answer(503, failure);
    }

    @ServerExceptionMapper
    public Response appFailed(AppFailedException failure) {
        return answer(409, failure);
    }

    @ServerExceptionMapper({WebApplicationException.class, NotFoundException.class})
    public Response refused(WebApplicationException failure) {
        return answer(failure.getResponse().getStatus(), failure);
    }

    private static Response answer(int status, Exception failure) {
        return Response.status(status)
                .type("application/json")
                .entity(new Problem(String.valueOf(failure.getMessage())))
                .build();
    }
}
