/* A scene is a short use of the library, which the sweep plays once for each call in it that can
 * fail. To add one, write its function in scenes.c and give it a row there.
 *
 * It runs in a scope and goes on after a failure, as a chain of calls may. It frees what is not an
 * array, and puts back any variable of the environment that it sets. */
#pragma once

#include <gpuarray/gpuarray.h>

enum { ROWS = 6, COLUMNS = 16, ELEMENTS = ROWS * COLUMNS };

/* Fresh for each trial, on a context that has built nothing. */
typedef struct stage {
    ga_queue *queue;
    const ga_array *x; /* f32 of ROWS x COLUMNS, counting from 0; the scene must not change it */
} stage;

typedef struct scene {
    const char *name;
    void (*play)(const stage *on);
    ga_status ends_with; /* the one failure that it meets with no fault */
    bool is_first_use;   /* each trial is a new process, and is played before there is a stage */
    bool is_planted;     /* it has a mistake, to show that the sweep finds it; run only by name */
} scene;

/* Those that are a first use come first. The last has no name. */
extern const scene scenes[];

/* Whether the trial has met no failure so far. */
bool is_sound(void);

/* Fails the trial if the claim is false though it is sound. */
#define expect(claim) ((void)(!is_sound() || (claim) || complain("not so: " #claim)))

/* Takes the status of a call, which if it is a failure must be the recorded one. */
void note(ga_status status);

bool complain(const char *format, ...) GA_PRINTF_(1, 2);
