// scenarios/reference.toml on Enki, which measures in centimetres.
// Prints control steps per CPU-second. `cargo xtask peers` builds and runs it.
#include <enki/PhysicalEngine.h>
#include <enki/robots/khepera/Khepera.h>

#include <array>
#include <cmath>
#include <cstdio>
#include <ctime>
#include <random>

namespace {

constexpr double kWidth = 60, kHeight = 35, kBodyRadius = 2.75, kPostRadius = 1.15;
constexpr double kTopSpeed = 8, kStartGap = 0.3, kStepSeconds = 0.1, kFullReading = 1200;
constexpr int kTrials = 10000, kSteps = 200;
const std::array<Enki::Point, 5> kPosts = {{{12, 10}, {30, 17.5}, {48, 9}, {18, 27}, {45, 26}}};

std::mt19937 generator(1);

double Between(double low, double high) {
    return std::uniform_real_distribution<>(low, high)(generator);
}

Enki::Point FreePoint() {
    const double margin = kBodyRadius + kStartGap;
    for (;;) {
        const Enki::Point point(Between(margin, kWidth - margin), Between(margin, kHeight - margin));
        bool is_free = true;
        for (const auto& post : kPosts) is_free &= (point - post).norm() >= margin + kPostRadius;
        if (is_free) return point;
    }
}

// One logistic unit, which drives one wheel.
struct Neuron {
    double bias = Between(-5, 5);
    std::array<double, 8> weights;

    Neuron() {
        for (double& weight : weights) weight = Between(-5, 5);
    }

    double Speed(const std::array<double, 8>& inputs) const {
        double sum = bias;
        for (size_t i = 0; i < inputs.size(); i++) sum += weights[i] * inputs[i];
        return (2 / (1 + std::exp(-sum)) - 1) * kTopSpeed;
    }
};

void RunTrial(Enki::World& world, Enki::Khepera& robot) {
    const std::array<const Enki::IRSensor*, 8> sensors = {
        &robot.infraredSensor0, &robot.infraredSensor1, &robot.infraredSensor2, &robot.infraredSensor3,
        &robot.infraredSensor4, &robot.infraredSensor5, &robot.infraredSensor6, &robot.infraredSensor7};
    const Neuron left, right;
    robot.pos = FreePoint();
    robot.angle = Between(-M_PI, M_PI);
    robot.speed = {0, 0};
    robot.angSpeed = robot.leftSpeed = robot.rightSpeed = 0;
    for (int step = 0; step < kSteps; step++) {
        world.step(kStepSeconds, 1);
        std::array<double, 8> inputs;
        for (size_t i = 0; i < inputs.size(); i++) inputs[i] = sensors[i]->getValue() / kFullReading;
        robot.leftSpeed = left.Speed(inputs);
        robot.rightSpeed = right.Speed(inputs);
    }
}

}  // namespace

int main() {
    // The world owns what is added to it. A negative mass makes an object immovable.
    Enki::World world(kWidth, kHeight);
    auto* robot = new Enki::Khepera;
    robot->setCylindric(kBodyRadius, 5, 80);
    world.addObject(robot);
    for (const auto& place : kPosts) {
        auto* post = new Enki::PhysicalObject;
        post->setCylindric(kPostRadius, 3, -1);
        post->pos = place;
        world.addObject(post);
    }

    const std::clock_t start = std::clock();
    for (int trial = 0; trial < kTrials; trial++) RunTrial(world, *robot);
    const double seconds = double(std::clock() - start) / CLOCKS_PER_SEC;
    std::printf("%.0f\n", kTrials * kSteps / seconds);
}
