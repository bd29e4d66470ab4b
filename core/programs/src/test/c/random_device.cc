// Prints numbers that a C++ program takes from the hardware.
#include <iostream>
#include <random>

int main() {
  std::random_device device;
  std::cout << device() << '\n' << device() << '\n';
}
