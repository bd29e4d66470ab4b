/**
 * The one binder, which fills any record whose components are annotated as keys and collects all errors with their
 * lines. It uses {@code formats.yaml} and {@code sim.keys}, and knows none of the scenario's records.
 */
package io.rdmasim.formats.binding;
