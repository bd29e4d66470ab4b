package io.rdmasim.runner.server;

import io.rdmasim.runner.page.FaultForm;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import java.util.List;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.eclipse.microprofile.openapi.annotations.responses.APIResponse;
import org.eclipse.microprofile.openapi.annotations.tags.Tag;

/** The routes that the page needs apart from those of one run. */
@Path("/api")
@Tag(name = "Views")
public class HomeResource {
    private final RunList runs;

    HomeResource(RunList runs) {
        this.runs = runs;
    }

    @GET
    @Path("overview")
    @Operation(
            summary = "List the runs with their states and verdicts, the newest first",
            description = "Ask again while a run's state is `unread`.")
    @APIResponse(responseCode = "200", description = "The runs")
    @APIResponse(responseCode = "503", description = "The broker does not answer")
    public List<RunList.Listed> overview() {
        return runs.newestFirst();
    }

    @GET
    @Path("fault-forms")
    @Operation(summary = "List the kinds of fault, each with the keys that it takes for a single target")
    public List<FaultForm> faultForms() {
        return FaultForm.all();
    }
}
