// The packet benchmark's peer: every host of a fat tree sends UDP to one other, at line rate.
// Usage: permutation RADIX PACKETS_PER_HOST. It prints how many packets were delivered.
#include <ns3/core-module.h>
#include <ns3/internet-module.h>
#include <ns3/point-to-point-module.h>

#include <algorithm>
#include <functional>
#include <iostream>
#include <random>

using namespace ns3;

namespace {

constexpr uint32_t kPayloadBytes = 4096;
constexpr uint32_t kHeaderBytes = 30;
constexpr uint32_t kFirstAddress = 0x0a000001;
constexpr uint16_t kPort = 4791;
const DataRate kRate("100Gbps");

uint64_t delivered = 0;

// Works a port out from the destination. ns-3's static routing would search a list for each packet.
class FormulaRouting : public Ipv4RoutingProtocol {
public:
  FormulaRouting(Ipv4Address own, std::function<uint32_t(uint32_t)> portFor)
      : own_(own), portFor_(std::move(portFor)) {}

  Ptr<Ipv4Route> RouteOutput(Ptr<Packet>, const Ipv4Header &header, Ptr<NetDevice>,
                             Socket::SocketErrno &error) override {
    error = Socket::ERROR_NOTERROR;
    return RouteTo(header.GetDestination());
  }

  bool RouteInput(Ptr<const Packet> packet, const Ipv4Header &header, Ptr<const NetDevice>,
                  UnicastForwardCallback forward, MulticastForwardCallback, LocalDeliverCallback deliver,
                  ErrorCallback) override {
    if (header.GetDestination() == own_) {
      deliver(packet, header, 1);
    } else {
      forward(RouteTo(header.GetDestination()), packet, header);
    }
    return true;
  }

  void SetIpv4(Ptr<Ipv4> ipv4) override { ipv4_ = ipv4; }
  void NotifyInterfaceUp(uint32_t) override {}
  void NotifyInterfaceDown(uint32_t) override {}
  void NotifyAddAddress(uint32_t, Ipv4InterfaceAddress) override {}
  void NotifyRemoveAddress(uint32_t, Ipv4InterfaceAddress) override {}
  void PrintRoutingTable(Ptr<OutputStreamWrapper>, Time::Unit) const override {}

private:
  Ptr<Ipv4Route> RouteTo(Ipv4Address destination) {
    Ptr<Ipv4Route> route = Create<Ipv4Route>();
    route->SetDestination(destination);
    route->SetSource(own_);
    route->SetGateway(Ipv4Address::GetAny());
    // Interface 0 is the loopback.
    route->SetOutputDevice(ipv4_->GetNetDevice(1 + portFor_(destination.Get() - kFirstAddress)));
    return route;
  }

  Ipv4Address own_;
  std::function<uint32_t(uint32_t)> portFor_;
  Ptr<Ipv4> ipv4_;
};

Ipv4Address AddressOf(Ptr<Node> node) { return Ipv4Address(kFirstAddress + node->GetId()); }

Ptr<Node> AddNode(std::function<uint32_t(uint32_t)> portFor) {
  Ptr<Node> node = CreateObject<Node>();
  InternetStackHelper stack;
  stack.SetIpv6StackInstall(false);
  stack.Install(node);
  node->GetObject<Ipv4>()->SetRoutingProtocol(CreateObject<FormulaRouting>(AddressOf(node), std::move(portFor)));
  return node;
}

// Ports are numbered in the order of cabling.
void Cable(Ptr<Node> lower, Ptr<Node> upper) {
  PointToPointHelper link;
  link.SetDeviceAttribute("DataRate", DataRateValue(kRate));
  link.SetDeviceAttribute("Mtu", UintegerValue(kPayloadBytes + kHeaderBytes));
  link.SetChannelAttribute("Delay", StringValue("1us"));
  link.SetQueue("ns3::DropTailQueue", "MaxSize", StringValue("100000p"));
  link.DisableFlowControl();
  NetDeviceContainer ends = link.Install(lower, upper);
  for (uint32_t end = 0; end < ends.GetN(); end++) {
    Ptr<Node> node = ends.Get(end)->GetNode();
    Ptr<Ipv4> ipv4 = node->GetObject<Ipv4>();
    uint32_t interface = ipv4->AddInterface(ends.Get(end));
    ipv4->AddAddress(interface, Ipv4InterfaceAddress(AddressOf(node), Ipv4Mask("/8")));
    ipv4->SetUp(interface);
  }
}

// Routes go up by destination modulo the number of uplinks.
std::vector<Ptr<Node>> BuildFatTree(uint32_t radix) {
  uint32_t half = radix / 2;
  std::vector<Ptr<Node>> hosts, leaves, spines, cores;
  for (uint32_t i = 0; i < radix * half * half; i++) {
    hosts.push_back(AddNode([](uint32_t) { return 0; }));
  }
  for (uint32_t i = 0; i < radix * half; i++) {
    leaves.push_back(AddNode([=](uint32_t to) { return to % half + (to / half == i ? 0 : half); }));
    spines.push_back(
        AddNode([=](uint32_t to) { return to / half % half + (to / (half * half) == i / half ? 0 : half); }));
  }
  for (uint32_t i = 0; i < half * half; i++) {
    cores.push_back(AddNode([=](uint32_t to) { return to / (half * half); }));
  }
  for (uint32_t i = 0; i < hosts.size(); i++) {
    Cable(hosts[i], leaves[i / half]);
  }
  for (uint32_t i = 0; i < leaves.size() * half; i++) {
    Cable(leaves[i / half], spines[i / (half * half) * half + i % half]);
  }
  for (uint32_t i = 0; i < spines.size() * half; i++) {
    Cable(spines[i / half], cores[i % (half * half)]);
  }
  return hosts;
}

void Send(Ptr<Socket> socket, uint32_t left) {
  socket->Send(Create<Packet>(kPayloadBytes));
  if (left > 1) {
    Simulator::Schedule(kRate.CalculateBytesTxTime(kPayloadBytes + kHeaderBytes), &Send, socket, left - 1);
  }
}

void Receive(Ptr<Socket> socket) {
  while (socket->Recv()) {
    delivered++;
  }
}

} // namespace

int main(int argc, char **argv) {
  if (argc != 3) {
    std::cerr << "usage: permutation RADIX PACKETS_PER_HOST\n";
    return 2;
  }
  std::vector<Ptr<Node>> hosts = BuildFatTree(std::stoul(argv[1]));
  uint32_t packets = std::stoul(argv[2]);
  std::shuffle(hosts.begin(), hosts.end(), std::mt19937(1));
  for (size_t i = 0; i < hosts.size(); i++) {
    Ptr<Socket> receiver = Socket::CreateSocket(hosts[i], UdpSocketFactory::GetTypeId());
    receiver->Bind(InetSocketAddress(Ipv4Address::GetAny(), kPort));
    receiver->SetRecvCallback(MakeCallback(&Receive));
    Ptr<Socket> sender = Socket::CreateSocket(hosts[i], UdpSocketFactory::GetTypeId());
    sender->Connect(InetSocketAddress(AddressOf(hosts[(i + 1) % hosts.size()]), kPort));
    Simulator::ScheduleWithContext(hosts[i]->GetId(), Seconds(0), &Send, sender, packets);
  }
  Simulator::Run();
  std::cout << delivered << std::endl;
  // Tearing the nodes down is no part of the work.
  std::_Exit(delivered == hosts.size() * packets ? 0 : 1);
}
