/** What a run leaves behind, and how it is read: the folder, the events file, captures and traces. */
package io.rdmasim.formats.run;
