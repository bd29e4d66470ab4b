package io.rdmasim.system;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.networknt.schema.InputFormat;
import com.networknt.schema.SchemaLocation;
import com.networknt.schema.SchemaRegistry;
import com.networknt.schema.dialect.Dialects;
import io.rdmasim.formats.Json;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/** Sends requests to one server, and holds each answer against the OpenAPI document that the server gives. */
final class ApiContract {
    private static final String DOCUMENT = "urn:rdmasim:openapi";

    private final String server;
    private final JsonNode document;
    private final SchemaRegistry schemas;

    /** The operations that have not had a successful answer yet, each as a method and a path. */
    private final Set<String> untried = new TreeSet<>();

    /** The headers are needed to read the document. */
    ApiContract(String server, String... headers) throws Exception {
        this.server = server;
        document = Http.json(Http.get(server + "/q/openapi?format=json", headers));
        document.required("paths")
                .properties()
                .forEach(path -> path.getValue()
                        .fieldNames()
                        .forEachRemaining(
                                method -> untried.add(method.toUpperCase(Locale.ROOT) + " " + path.getKey())));
        // The document leaves objects open, so that a later release can add fields. This one must name all that it
        // sends.
        document.at("/components/schemas").forEach(schema -> {
            if (schema.has("properties") && !schema.has("additionalProperties")) {
                ((ObjectNode) schema).put("additionalProperties", false);
            }
        });
        schemas = SchemaRegistry.withDefaultDialect(
                Dialects.getOpenApi31(), builder -> builder.schemas(Map.of(DOCUMENT, document.toString())));
    }

    JsonNode document() {
        return document;
    }

    Set<String> untried() {
        return untried;
    }

    /** Makes a request without a body. {@code request} is a method and a path with its query. */
    HttpResponse<String> expect(int status, String request) throws Exception {
        return expect(status, request, "");
    }

    HttpResponse<String> expect(int status, String request, String body, String... headers) throws Exception {
        String method = request.split(" ", -1)[0];
        HttpResponse<String> answer = Http.send(method, server + request.substring(method.length() + 1), body, headers);
        assertThat(answer.statusCode())
                .as("%s answered %s", request, answer.body())
                .isEqualTo(status);

        String template = templateOf(answer.uri().getRawPath());
        String operation = "/paths/" + escape(template) + "/" + method.toLowerCase(Locale.ROOT);
        checkRequest(request, document.at(operation), answer.uri().getRawQuery(), body);
        checkAnswer(request, operation + "/responses/" + status, answer);
        if (status < 300) {
            untried.remove(method + " " + template);
        }
        return answer;
    }

    private static void checkRequest(String request, JsonNode operation, String query, String body) {
        for (String parameter : query == null ? new String[0] : query.split("&", -1)) {
            assertThat(operation.path("parameters").findValuesAsText("name"))
                    .as("the parameters of %s", request)
                    .contains(parameter.replaceFirst("=.*", ""));
        }
        assertThat(body.isEmpty() || operation.has("requestBody"))
                .as("%s takes a body", request)
                .isTrue();
    }

    private void checkAnswer(String request, String pointer, HttpResponse<String> answer) {
        JsonNode response = document.at(pointer);
        assertThat(response.isObject()).as("the document has %s", pointer).isTrue();
        response.path("headers")
                .fieldNames()
                .forEachRemaining(header -> assertThat(answer.headers().firstValue(header))
                        .as("%s of %s", header, request)
                        .isPresent());
        if (!response.has("content")) {
            assertThat(answer.body()).as("the body of %s", request).isEmpty();
            return;
        }
        String type =
                withoutParameters(answer.headers().firstValue("Content-Type").orElse("none"));
        List<String> declared = response.required("content").properties().stream()
                .map(Map.Entry::getKey)
                .toList();
        assertThat(declared)
                .as("the media types of %s", request)
                .map(ApiContract::withoutParameters)
                .containsExactly(type);

        List<String> values = switch (type) {
            case "application/json" -> List.of(answer.body());
            case "application/x-ndjson" -> answer.body().lines().toList();
            default -> List.of(Json.line(answer.body()));
        };
        String schema = pointer + "/content/" + escape(declared.get(0)) + "/schema";
        assertThat(values)
                .isNotEmpty()
                .allSatisfy(value -> assertThat(schemas.getSchema(SchemaLocation.of(DOCUMENT + "#" + schema))
                                .validate(value, InputFormat.JSON))
                        .as("what is wrong with the answer to %s", request)
                        .isEmpty());
    }

    private String templateOf(String path) {
        return document.required("paths").properties().stream()
                .map(Map.Entry::getKey)
                .filter(template -> path.matches(template.replaceAll("\\{\\w+}", "[^/]+")))
                .findFirst()
                .orElseThrow(() -> new AssertionError("the document has no path for " + path));
    }

    private static String withoutParameters(String mediaType) {
        return mediaType.replaceFirst(";.*", "");
    }

    /** Escapes one step of a JSON pointer. */
    private static String escape(String name) {
        return name.replace("/", "~1");
    }
}
