package io.rdmasim.api;

/** Reads an id's events, in the app's process. */
public interface CmEventHandler {
    void onEvent(CmEvent event);
}
