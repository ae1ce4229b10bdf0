/* The live page of `watch`, for a screen at the station. */
#pragma once

#include "editor/http.h"
#include "media/picture.h"
#include "procedure/procedure.h"
#include "review/tracker.h"

typedef struct Station Station;

/* It borrows the procedure. */
Station *station_new(const Procedure *procedure);
void station_free(Station *station);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Station, station_free)

/* Takes in the tracker's state and its new events, and copies the picture, which may be empty. */
void station_update(Station *station, const Tracker *tracker, Picture picture);

/* A Responder, whose user is the Station. */
Reply station_respond(const Request *request, void *station);
