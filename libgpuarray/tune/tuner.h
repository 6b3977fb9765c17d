/* One call of ga_tune. tune.c searches, and stored.c decides which stored trials count. */
#pragma once

#include "tune/store.h"
#include "tune/study.h"
#include "tune/trial.h"

typedef struct ga_tuner {
    ga_tune_opts opts;
    ga_kernel_desc desc; /* with its file's text, and without the defines that are tuned */
    ga_snippet defines[GA_MAX_KERNEL_LIST];
    ga_text file;
    ga_study *study;
    ga_bench bench;
    ga_store store;
    uint64_t data;       /* the fingerprint of the inputs and answers whose stored trials count */
    uint64_t first_data; /* that the store names; lines that name none are taken to have it */
    int64_t suspect;     /* the configuration of the store's last lines that begin a trial */
    int deaths;          /* and how many of those follow one another */
    double start;

    bool shows_progress;
    int made; /* trials, by this call */
    int failed;
    double least_cost;
} ga_tuner;

/* Opens the store, and fills the study with the trials that hold for this call. */
ga_status ga_tuner_load(ga_tuner *self);

/* Puts a trial in the store and the study, in place of any other of its configuration. */
ga_status ga_tuner_keep(ga_tuner *self, const ga_trial *trial);

/* Asks the restriction. */
ga_status ga_tuner_admits(const ga_tuner *self, int64_t index, bool *is_admitted);
