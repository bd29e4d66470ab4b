/** What the web page and the report have in common. Internal. */
package io.rdmasim.runner.page;
