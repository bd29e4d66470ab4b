package io.rdmasim.http;

import io.quarkus.smallrye.openapi.OpenApiFilter;
import java.util.List;
import java.util.Objects;
import org.eclipse.microprofile.openapi.OASFactory;
import org.eclipse.microprofile.openapi.OASFilter;
import org.eclipse.microprofile.openapi.models.Components;
import org.eclipse.microprofile.openapi.models.OpenAPI;
import org.eclipse.microprofile.openapi.models.Operation;
import org.eclipse.microprofile.openapi.models.media.Schema;
import org.eclipse.microprofile.openapi.models.responses.APIResponses;
import org.eclipse.microprofile.openapi.models.security.SecurityScheme;

/** Adds to the OpenAPI document what no route declares, because {@link AccessFilter} and {@link Problems} do it for all. */
@OpenApiFilter(stages = OpenApiFilter.RunStage.BUILD)
public class ApiDocument implements OASFilter {
    private static final String BEARER = "bearer";
    private static final String PROBLEM = "Problem";

    @Override
    public void filterOpenAPI(OpenAPI document) {
        Components components = Objects.requireNonNullElseGet(document.getComponents(), OASFactory::createComponents);
        document.setComponents(components);
        components.addSchema(
                PROBLEM,
                OASFactory.createSchema()
                        .addType(Schema.SchemaType.OBJECT)
                        .addProperty("error", OASFactory.createSchema().addType(Schema.SchemaType.STRING)));
        components.getSchemas().values().forEach(ApiDocument::requireComponentsOfRecord);
        components.addSecurityScheme(
                BEARER,
                OASFactory.createSecurityScheme()
                        .type(SecurityScheme.Type.HTTP)
                        .scheme(BEARER)
                        .description(
                                "The value of RDMASIM_TOKEN. A server that was started without one asks for none."));
        // The empty requirement says that a server may be open.
        document.addSecurityRequirement(OASFactory.createSecurityRequirement().addScheme(BEARER))
                .addSecurityRequirement(OASFactory.createSecurityRequirement());
        document.getPaths()
                .getPathItems()
                .forEach(
                        (path, item) -> item.getOperations().values().forEach(operation -> addErrors(path, operation)));
    }

    /** Every component of a record is written, even if it is null. The other schemas list what they require. */
    private static void requireComponentsOfRecord(Schema schema) {
        if (schema.getProperties() != null && schema.getRequired() == null) {
            schema.setRequired(List.copyOf(schema.getProperties().keySet()));
        }
    }

    private static void addErrors(String path, Operation operation) {
        APIResponses responses = operation.getResponses();
        if (path.contains("{") || operation.getRequestBody() != null) {
            add(responses, "400", "A parameter or the body cannot be used, or several runs have an id that begins so");
            add(responses, "404", "There is no such run, scenario or node here");
        }
        add(responses, "401", "The token is missing or wrong");
        add(responses, "403", "The request comes from a page of another site, or names a host that is not allowed");
        if (path.startsWith("/api/runs")) {
            add(responses, "503", "The broker or a service does not answer, or the run's record is damaged");
        }
        responses.getAPIResponses().forEach((status, response) -> {
            if (status.matches("[45]..")) {
                response.setContent(OASFactory.createContent()
                        .addMediaType(
                                "application/json",
                                OASFactory.createMediaType()
                                        .schema(OASFactory.createSchema().ref(PROBLEM))));
            }
        });
        if (operation.getRequestBody() != null) {
            // The HTTP server refuses this itself, without a body.
            add(responses, "413", "The body is larger than 1 MiB");
        }
    }

    private static void add(APIResponses responses, String status, String description) {
        responses.addAPIResponse(status, OASFactory.createAPIResponse().description(description));
    }
}
