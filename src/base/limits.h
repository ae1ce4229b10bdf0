/* Input past these is refused at once. They are listed in docs/limits.md. */
#pragma once

enum {
    LIMIT_PIXELS = 1 << 27,    /* in one picture or frame */
    LIMIT_ROWS = 2000000,      /* samples of one recording */
    LIMIT_COLUMNS = 65536,     /* features of one sample */
    LIMIT_RECORDINGS = 100000, /* in one call */
    LIMIT_STREAMS = 64,        /* in one call */
    LIMIT_STEPS = 1000,        /* in one procedure */
    LIMIT_SEGMENTS = 5000000,  /* in one file */
    LIMIT_HORIZON = 32,        /* steps in one plan */
    LIMIT_PLANS = 100,         /* asked for at once */
    LIMIT_QUESTIONS = 1000,    /* the same */
    LIMIT_WALK = 256,          /* observations in one walk-through */
    LIMIT_HEADER = 16 << 20,   /* bytes of a .npy or safetensors header */
    LIMIT_TEXT = 1 << 30,      /* bytes of a text file */
    LIMIT_SECONDS = 100000000, /* any time in a recording */
    LIMIT_THREADS = 1024,
    /* A sensor's table may have more rows than a recording has samples, if it is narrow. */
    LIMIT_TABLE_ROWS = 20000000,
    LIMIT_LONG_COLUMNS = 256,
};
