package io.rdmasim.api;

/** Reads an id's events, in the app's process. */
public interface CmEventHandler {
    /** Takes one event. It counts as acknowledged when this returns, and the handler may destroy the id. */
    void onEvent(CmEvent event);
}
