/**
 * What an application on a simulated host is written against. Calls are named after libibverbs and librdmacm and fail
 * with their errno values. Applications are event-driven: nothing here blocks.
 *
 * <p>Only the built-in applications use this package so far, so it is internal, like every other.
 */
package io.rdmasim.api;
