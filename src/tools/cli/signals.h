/* What a program does about signals. */
#ifndef WEFT_CLI_SIGNALS_H
#define WEFT_CLI_SIGNALS_H

/* Makes a closed pipe and a file past its size limit errors of the write. Signals that ask the
 * program to stop still end it, once its temporary files are gone. */
void catch_signals(void);

#endif
