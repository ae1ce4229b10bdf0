/* The man page, made from the same tables as --help. */
#pragma once

void print_manual(void);
