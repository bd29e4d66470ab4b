/**
 * What an application on a simulated host is written against. Calls are named after libibverbs and librdmacm, and throw
 * {@link io.rdmasim.api.RdmaException} with the errno of their namesakes. Applications are event-driven: nothing here
 * blocks, and simulated time stands still while a callback runs.
 *
 * <p>This package is public: code that uses it keeps working in later releases. Implement only {@link
 * io.rdmasim.api.App} and the handlers. The other interfaces and the enums may gain members, and so may the records that
 * only the simulator makes: events, completions and attributes.
 */
package io.rdmasim.api;
