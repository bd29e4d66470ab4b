/** Executes a stored run again, whole or in part, and compares it with the record. Internal. */
package io.rdmasim.local.replay;
