/** Everything that turns text or bytes into the model's types, and back. Internal. */
package io.rdmasim.formats;
