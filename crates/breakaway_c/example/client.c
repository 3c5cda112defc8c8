// A client in plain C, in centimetres with Z up, against the Rust authority in authority.rs, which
// starts it and has the same fence in metres with Y up.

#include <breakaway.h>
#include <math.h>

#include "support.h"

// The first byte of a packet.
enum { DATAGRAM = 'D', END_OF_FRAME = 'F', GOODBYE = 'Q' };
enum { PANELS = 10 };

static BkError error;
#define CHECK(call) expect((call) == BK_OK, error.message, __FILE__, __LINE__)

static BkSetId lay_out_fence(BkWorld* world, BkAxes axes) {
    BkDefinition panel;
    CHECK(bk_default_definition(BK_SIZED(panel), &error));
    panel.name = "panel";
    panel.bounds = (BkAabb){{-100, -5, 0}, {100, 5, 100}};
    panel.is_solid = 1;
    panel.has_breaks_at = 1;
    panel.breaks_at_mass = 60;
    panel.breaks_at_speed = 230;

    BkSetId fence;
    BkDefinitions* definitions;
    CHECK(bk_definitions_create(axes, &definitions, &error));
    CHECK(bk_definitions_add(definitions, BK_SIZED(panel), NULL, &error));
    CHECK(bk_world_add_prop_set(world, "fence", definitions, &fence, &error));
    CHECK(bk_definitions_destroy(definitions, &error));

    BkUnit units[PANELS];
    for (int i = 0; i < PANELS; ++i) {
        // The same turn as the authority's has the other sign in left-handed axes.
        float half_yaw = -0.01f * (float)i;
        BkPlacement placement = {{200.0f * (float)i, 500, 0}, {0, 0, sinf(half_yaw), cosf(half_yaw)}, {1, 1, 1}};
        units[i] = (BkUnit){.definition = 0, .placement = placement};
    }
    CHECK(bk_world_set_units(world, fence, units, sizeof units[0], PANELS, &error));
    return fence;
}

// Sends this frame's datagrams and the car's position, and takes in the authority's answer.
static void exchange(BkWorld* world, Udp udp, uint16_t port, BkVec3 position) {
    uint8_t packet[1 + BK_MAX_DATAGRAM_BYTES] = {DATAGRAM};
    for (;;) {
        BkClientId to;
        size_t length;
        CHECK(bk_world_poll_datagram(world, &to, packet + 1, sizeof packet - 1, &length, &error));
        if (length == 0) break;
        udp_send(udp, port, packet, 1 + length);
    }
    packet[0] = END_OF_FRAME;
    memcpy(packet + 1, &position, sizeof position);
    udp_send(udp, port, packet, 1 + sizeof position);

    for (;;) {
        uint16_t from;
        size_t length = udp_receive(udp, &from, packet, sizeof packet);
        EXPECT(from == port);
        if (packet[0] == END_OF_FRAME) break;
        CHECK(bk_world_handle_datagram(world, 0, packet + 1, length - 1, &error));
    }
}

// Returns how often the panel in the car's way played.
static int poll_events(BkWorld* world) {
    BkEvent events[16];
    size_t count;
    int plays = 0;
    do {
        CHECK(bk_world_poll_events(world, events, sizeof events[0], 16, &count, &error));
        for (const BkEvent* event = events; event < events + count; ++event) {
            expect(event->kind != BK_EVENT_PROBLEM, event->message, __FILE__, __LINE__);
            if (event->kind != BK_EVENT_UNIT_LEVEL_CHANGED || !event->plays) continue;
            EXPECT(event->unit == 3 && event->cause == BK_CAUSE_PREDICTED);
            EXPECT(event->impact.direction.y > 0.99f && fabsf(event->impact.speed - 2000) < 25);
            ++plays;
        }
    } while (count == 16);
    return plays;
}

int main(int argc, char** argv) {
    EXPECT(argc == 2 && bk_api_version() >= BK_API_VERSION);
    const uint16_t port = (uint16_t)atoi(argv[1]);
    const Udp udp = udp_open();

    const BkAxes axes = BK_AXES_Z_UP_LEFT_HANDED_CENTIMETRES;
    BkWorld* world;
    CHECK(bk_world_create(BK_ROLE_CLIENT, axes, &world, &error));
    const BkSetId fence = lay_out_fence(world, axes);

    const BkStep step = {.seconds = 1.0f / 60};
    BkBody car = {
        .id = 1,
        .shape = {.kind = BK_SHAPE_CUBOID, .half_extents = {90, 220, 60}},
        .mass = 1200,
        .pose = {{600, -1000, 70}, {0, 0, 0, 1}},
        .velocity = {0, 2000, 0},
    };
    int plays = 0;
    for (int frame = 0; frame < 180; ++frame) {
        BkSweep sweep;
        car.previous_pose = car.pose;
        car.pose.position.y += car.velocity.y * step.seconds;
        CHECK(bk_world_sweep_contact_body(world, BK_SIZED(car), BK_SIZED(step), BK_SIZED(sweep), &error));
        car.velocity.y *= sweep.speed_kept;

        CHECK(bk_world_update(world, frame / 60.0, NULL, 0, &error));
        plays += poll_events(world);
        exchange(world, udp, port, car.pose.position);
    }
    const uint8_t goodbye = GOODBYE;
    udp_send(udp, port, &goodbye, 1);

    // Ours played once and was confirmed. The last was broken before we came.
    uint32_t broken[PANELS];
    size_t count;
    CHECK(bk_world_damaged_units(world, fence, broken, PANELS, &count, &error));
    EXPECT(plays == 1 && count == 2 && broken[0] == 3 && broken[1] == 9);

    CHECK(bk_world_destroy(world, &error));
    udp_close(udp);
    return 0;
}
