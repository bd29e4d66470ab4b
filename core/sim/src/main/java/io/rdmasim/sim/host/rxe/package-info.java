/** The transports. RC is split into rxe's three roles: requester, responder and completer. */
package io.rdmasim.sim.host.rxe;
