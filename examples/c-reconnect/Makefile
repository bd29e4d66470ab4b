CFLAGS = -std=gnu11 -g -Og -Wall -Wextra -Werror
LDLIBS = -lrdmacm -libverbs

all: client server

client server: %: %.c conn.c conn.h
	$(CC) $(CFLAGS) -o $@ $< conn.c $(LDLIBS)

clean:
	rm -f client server

.PHONY: all clean
