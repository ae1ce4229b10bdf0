/* Coordinates are the bench's: 0, 0 is its middle, x runs to the right and y downward. */
#include "demo/scene.h"

#include <math.h>

static const Colour BENCHES[] = {0xd9bd92, 0xc9ccce, 0xc7a578, 0xe2d6bd, 0xb9c2b4};
static const Colour MATS[] = {0xeeeae0, 0xdfe7e4, 0xe9e2d2, 0xe2e5ec};
static const Colour SLEEVES[] = {0x4a5866, 0x5b5f52, 0x62545c, 0x50545a};
static const Colour SKINS[] = {0xe8b998, 0xc58c66, 0xdaa47e};

enum {
    RED = 0xd0392f,
    BLUE = 0x2068c4,
    GLASS = 0xcfe8fa,
    TYRE = 0x202226,
    STEEL = 0xaab1b8,
    YELLOW = 0xf4c20d,
    GREEN = 0x21a35a,
    CARDBOARD = 0xa9743c,
    TAPE = 0xe6d3a8,
    WOOD = 0x7d5230,
    SHADOW = 0x000000,
    WHITE = 0xffffff,
};

typedef struct {
    float x, y;
} Point;

typedef struct {
    Picture picture;
    const Look *look;
    int repetition; /* of the step that is being drawn, from 0 */
} Stage;

static float between(Random *random, float low, float high) {
    return low + (high - low) * (float)random_uniform(random);
}

Look demo_look(int take, Random *random) {
    Look look = {.bench = BENCHES[take % G_N_ELEMENTS(BENCHES)]};
    look.mat = MATS[random_below(random, G_N_ELEMENTS(MATS))];
    look.sleeve = SLEEVES[random_below(random, G_N_ELEMENTS(SLEEVES))];
    look.skin = SKINS[random_below(random, G_N_ELEMENTS(SKINS))];
    look.shift_x = between(random, -2.5f, 2.5f);
    look.shift_y = between(random, -2, 2);
    look.zoom = between(random, 0.96f, 1.06f);
    look.tilt = between(random, -0.04f, 0.04f);
    look.clutter = random_bits(random);
    return look;
}

/* Shapes. */

static void draw_faint(Stage stage, Box box, Colour colour, float opacity) {
    const Look *look = stage.look;
    float width = (float)stage.picture.width, height = (float)stage.picture.height;
    float scale = look->zoom * fmaxf(width / 100, height / 75);
    float x = box.x + look->shift_x, y = box.y + look->shift_y;
    float cosine = scale * cosf(look->tilt), sine = scale * sinf(look->tilt);
    Box seen = {width / 2 + x * cosine - y * sine,
                height / 2 + x * sine + y * cosine,
                box.width * scale,
                box.height * scale,
                box.rounding * scale,
                box.angle + look->tilt};
    canvas_box(stage.picture, seen, colour, opacity);
}

static void draw(Stage stage, Box box, Colour colour) {
    draw_faint(stage, box, colour, 1);
}

static void draw_raised(Stage stage, Box box, Colour colour) {
    Box shadow = box;
    shadow.x += 0.8f;
    shadow.y += 1.1f;
    draw_faint(stage, shadow, SHADOW, 0.2f);
    draw(stage, box, colour);
}

static Box disc(Point at, float size) {
    return (Box){at.x, at.y, size, size, size / 2};
}

static Point toward(Point from, float angle, float distance) {
    return (Point){from.x + distance * cosf(angle), from.y + distance * sinf(angle)};
}

/* From `near` to `far` along the ray that leaves a point at an angle. */
static Box rod(Point from, float angle, float near, float far, float thickness) {
    Point middle = toward(from, angle, (near + far) / 2);
    return (Box){middle.x, middle.y, far - near, thickness, fminf(thickness, far - near) / 2.2f,
                 angle};
}

/* Motion. */

/* Rises smoothly from 0 to 1 while progress goes from `from` to `to`. */
static float ease(float progress, float from, float to) {
    float share = CLAMP((progress - from) / (to - from), 0, 1);
    return share * share * (3 - 2 * share);
}

/* How far a hand or a tool is from its work: it darts in as its step begins, and out at the end. */
static float absence(float progress) {
    return 60 * (1 - ease(progress, -0.05f, 0.07f) + ease(progress, 0.93f, 1.05f));
}

/* How far a part that is being carried in, and then wiggled home, is from its seat. */
static float approach(float progress) {
    float wiggle = ease(progress, 0.45f, 0.55f) - ease(progress, 0.8f, 0.9f);
    return absence(fminf(progress, 0.5f)) + 12 * (1 - ease(progress, 0.05f, 0.55f)) +
           wiggle * (1 + sinf(45 * progress));
}

static bool under_way(float progress) {
    return progress > 0 && progress < 1;
}

/* Things. */

static const float RIGHT = 0, DOWN = G_PI / 2, LEFT = G_PI, UP = -G_PI / 2;

/* Its fingertips are at the point, and its arm leaves at the angle. */
static void draw_hand(Stage stage, Point at, float angle) {
    for (int finger = 0; finger < 4; finger++) {
        float side = (float)finger - 1.5f;
        Point tip = toward(at, angle + DOWN, 3.1f * side);
        draw_raised(stage, rod(tip, angle, fabsf(side) - 1, 11, 2.9f), stage.look->skin);
    }
    draw_raised(stage, rod(toward(at, angle + 0.75f, 12), angle - 0.5f, -4, 7, 3.2f),
                stage.look->skin);
    draw_raised(stage, rod(at, angle, 6, 24, 12.4f), stage.look->skin);
    draw_raised(stage, rod(at, angle, 18, 75, 14.5f), stage.look->sleeve);
}

static void draw_chassis(Stage stage, float progress) {
    float x = -approach(progress);
    draw_raised(stage, (Box){x, 3, 56, 15, 3}, RED);
    draw(stage, (Box){x + 26, 0, 3.4f, 4, 1.2f}, YELLOW);
    draw_faint(stage, (Box){x, 8.5f, 54, 2, 1}, SHADOW, 0.2f);
}

static void draw_wheels(Stage stage, float progress) {
    for (int side = -1; side <= 1; side += 2) {
        Point hub = {16.0f * (float)side, 12 + approach(progress)};
        draw_raised(stage, disc(hub, 17), TYRE);
        draw(stage, disc(hub, 8), STEEL);
        draw(stage, rod(hub, 14 * progress, -3.2f, 3.2f, 1.4f), TYRE);
    }
}

static void draw_cab(Stage stage, float progress) {
    float y = -12 - approach(progress);
    draw_raised(stage, (Box){11, y, 28, 17, 3.5f}, BLUE);
    draw(stage, (Box){17, y - 1, 10, 9, 1.8f}, GLASS);
    draw(stage, (Box){5, y - 1, 8, 9, 1.8f}, GLASS);
}

static void draw_screws(Stage stage, float progress) {
    for (int screw = 0; screw < 2; screw++) {
        Point at = {2 + 18.0f * (float)screw, -2.2f};
        if (progress > 0.1f + 0.45f * (float)screw)
            draw(stage, disc(at, 3), WHITE);
    }
}

static Point screw_hole(Stage stage) {
    return (Point){-22 + 10.0f * (float)stage.repetition, 2.5f};
}

static void draw_loose_screw(Stage stage, float progress) {
    if (progress > 0.7f)
        draw_raised(stage, disc(screw_hole(stage), 4), STEEL);
}

static void draw_tight_screw(Stage stage, float progress) {
    if (progress > 0.5f)
        draw(stage, disc(screw_hole(stage), 3), WHITE);
}

static float brush_x(float progress) {
    return -24 + 34 * ease(progress, 0.05f, 0.95f);
}

static void draw_stripe(Stage stage, float progress) {
    draw(stage, rod((Point){0, 1.5f}, RIGHT, -26, brush_x(progress) + 2, 3.6f), GREEN);
}

static void draw_box(Stage stage, float progress) {
    Point at = {1.6f * approach(progress), 1};
    draw_raised(stage, (Box){at.x, at.y, 68, 48, 1.5f}, CARDBOARD);
    draw_faint(stage, (Box){at.x, at.y, 68, 0.7f}, SHADOW, 0.35f);
    draw(stage, (Box){at.x - 18, at.y - 13, 20, 11, 0.8f}, WHITE);
    float taped = 68 * ease(progress, 0.5f, 0.9f);
    if (taped > 0)
        draw(stage, (Box){at.x - 34 + taped / 2, at.y, taped, 6}, TAPE);
}

/* Work: the hands and the tools of each step. */

static void place_chassis(Stage stage, float progress) {
    float away = fmaxf(approach(progress), absence(progress));
    draw_hand(stage, (Point){-14 - away, 4}, LEFT - 0.25f);
}

static void fit_wheels(Stage stage, float progress) {
    float y = 15 + fmaxf(approach(progress), absence(progress));
    draw_hand(stage, (Point){-17, y}, DOWN + 0.35f);
    draw_hand(stage, (Point){17, y}, DOWN - 0.35f);
}

static void fit_cab(Stage stage, float progress) {
    float y = -10 - fmaxf(approach(progress), absence(progress));
    draw_hand(stage, (Point){0, y}, UP - 0.9f);
    draw_hand(stage, (Point){22, y}, UP + 0.9f);
}

static void use_driver(Stage stage, Point screw, float progress, float turning) {
    float angle = -0.45f + 0.12f * sinf(turning * progress);
    Point tip = toward(screw, angle, absence(progress));
    draw_raised(stage, rod(tip, angle, 0, 12, 2), STEEL);
    draw_raised(stage, rod(toward(tip, angle, 25), angle + DOWN, 0, 28, 10), TYRE);
    draw_raised(stage, rod(tip, angle, 7, 38, 14), YELLOW);
    draw(stage, rod(tip, angle, 15, 29, 3), TYRE);
    draw_hand(stage, toward(toward(tip, angle, 20), angle + DOWN, 15), angle + 0.8f);
}

static void tighten_screws(Stage stage, float progress) {
    use_driver(stage, (Point){2 + 14 * ease(progress, 0.45f, 0.55f), -2.2f}, progress, 60);
}

static void set_screw(Stage stage, float progress) {
    Point tray = {-30, -22 - absence(progress)}, hole = screw_hole(stage);
    draw_raised(stage, (Box){tray.x, tray.y, 26, 18, 2}, TYRE);
    for (int screw = -1; screw <= 1; screw++)
        draw(stage, disc(toward(tray, RIGHT, 7.0f * (float)screw), 4), STEEL);
    float carried = ease(progress, 0.3f, 0.65f);
    Point tip = {tray.x + carried * (hole.x - tray.x), -18 + carried * (hole.y + 18)};
    draw_hand(stage, toward(tip, LEFT - 0.6f, absence(progress)), LEFT - 0.6f);
}

static void drive_screw(Stage stage, float progress) {
    use_driver(stage, screw_hole(stage), progress, 30);
}

static void paint_stripe(Stage stage, float progress) {
    Point pot = {-36 - absence(progress), 22};
    draw_raised(stage, disc(pot, 24), STEEL);
    draw(stage, disc(pot, 20), GREEN);
    float angle = UP - 0.75f + 0.15f * sinf(35 * progress);
    Point tip = toward((Point){brush_x(progress) - 2, 1.5f}, angle, absence(progress));
    draw_raised(stage, rod(tip, angle, 10, 34, 3.6f), WOOD);
    draw_raised(stage, rod(tip, angle, -2, 11, 10), GREEN);
    draw(stage, rod(tip, angle, 8, 13, 9), STEEL);
    draw_hand(stage, toward(tip, angle, 17), angle - 0.3f);
}

static void pack(Stage stage, float progress) {
    float x = 14 + fmaxf(1.6f * approach(progress), absence(progress));
    draw_hand(stage, (Point){x, 10}, RIGHT + 0.4f);
}

static const struct {
    void (*draw_part)(Stage stage, float progress); /* what the step adds, which stays */
    void (*draw_hands)(Stage stage, float progress);
} DRAWINGS[DEMO_STEPS] = {
    [DEMO_CHASSIS] = {draw_chassis, place_chassis},
    [DEMO_WHEELS] = {draw_wheels, fit_wheels},
    [DEMO_CAB] = {draw_cab, fit_cab},
    [DEMO_SCREWS] = {draw_screws, tighten_screws},
    [DEMO_SET_SCREW] = {draw_loose_screw, set_screw},
    [DEMO_DRIVE_SCREW] = {draw_tight_screw, drive_screw},
    [DEMO_PAINT] = {draw_stripe, paint_stripe},
    [DEMO_PACK] = {draw_box, pack},
};

void scene_draw_bench(Picture picture, const Look *look) {
    Stage stage = {picture, look};
    Random random = random_seeded(look->clutter, 0);
    canvas_fill(picture, look->bench);
    for (int line = 0; line < 16; line++) {
        float y = between(&random, -42, 42);
        draw_faint(stage, (Box){0, y, 130, between(&random, 0.3f, 1.5f)}, SHADOW, 0.05f);
    }
    draw_raised(stage, (Box){0, 0, 76, 56, 2.5f}, look->mat);
    for (int line = -3; line <= 3; line++) {
        draw_faint(stage, (Box){10.0f * (float)line, 0, 0.3f, 54}, SHADOW, 0.08f);
        draw_faint(stage, (Box){0, 7.5f * (float)line, 74, 0.3f}, SHADOW, 0.08f);
    }
    for (int washer = 0; washer < 4; washer++) {
        Point at = {washer % 2 ? 44 : -44, between(&random, -32, 32)};
        draw_raised(stage, disc(at, 3.6f), STEEL);
        draw(stage, disc(at, 1.4f), look->bench);
    }
}

static void draw_step(Stage stage, const Script *script, DemoStep step, double time, bool hands) {
    for (const Action *action = script->actions; action < script->actions + script->count;
         action++) {
        if (action->step != step)
            continue;
        float progress = action_progress(*action, time);
        if (hands ? under_way(progress) : progress > 0)
            (hands ? DRAWINGS[step].draw_hands : DRAWINGS[step].draw_part)(stage, progress);
        stage.repetition++;
    }
}

void scene_draw_work(Picture picture, const Look *look, const Script *script, double time) {
    for (int hands = 0; hands <= 1; hands++)
        for (DemoStep step = 0; step < DEMO_STEPS; step++)
            draw_step((Stage){picture, look}, script, step, time, hands);
}
