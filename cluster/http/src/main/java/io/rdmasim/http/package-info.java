/** What every process that serves HTTP shares: who may ask, and how errors are told. Internal. */
package io.rdmasim.http;
