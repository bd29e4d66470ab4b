package io.rdmasim.formats.topology;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class CableCsvReaderTest {
    private static final String HEADER = "StartDevice,StartPort,EndDevice,EndPort,Speed\n";

    @ParameterizedTest
    @ValueSource(
            strings = {
                "rack #,#Fields:StartDevice,StartPort,StartDeviceLocation,EndDevice,EndPort,Speed\n1,sw1,Port 7,r1,n1,n1 ib0,200000",
                "sep=;\nCabling, row 3;;\n;;\n\"Source Device\";\"Source Port\";\"Dest. Device\";\"Dest. Port\";\"Speed (Gb/s)\"\n sw1 ; 7.0 ;\"n1\";ib0;200\n;;;;\nTotal;1;;;",
                "device_a\tport_a\tdevice_b\tport_b\trate\nsw1\t07\tn1\tib0\t200 GbE\n# checked\n",
                "Switch,Port,Host,Port,Bandwidth,Notes\nsw1,7,n1,ib0,\"200,000\",\"two\nlines, one cell\"",
                "Host Port,Switch Port,Switch,Host,Speed\nib0,7,sw1,n1,200G",
                "Port,Switch,Port,Host,Speed\n7,sw1,ib0,n1,2.00E+05",
                "Node,Node Interface,Peer Type,Peer Node,Peer Interface,Speed\nsw1,7,server,n1,ib0,200Gbps",
                "side_a_device,side_a_type,side_a_name,side_b_device,side_b_type,side_b_name,speed\nsw1,dcim.interface,7,n1,dcim.interface,ib0,200G",
                "From,To,Speed\nsw1:7,n1:ib0,200G",
                "Switch,Port,Host,Port,Speed\nsw1,7.00E+00,n1,ib0,200G\nTotal,7,,1,200",
                "Switch,Port,Host,Port,Speed\nsw1,\uff17,n1,ib0,200G",
                "Switch,Port,Host,NIC,Port,Speed\nsw1,7,n1,-,ib0,200G",
                "Switch,Port,Host,NIC,Speed\nsw1,7,n1,ib0,200G"
            })
    void everySpellingGivesTheSameCable(String text) {
        Read read = Read.of(text);
        assertThat(read.cables()).containsExactly("sw1:7 n1:ib0 200Gbps");
        assertThat(read.hosts()).containsExactly("n1");
    }

    @Test
    void anNdtFileNamesAdaptersAndSwitchesAsTheFabricDescribesThem() {
        String text = """
StartDevice,StartPort,EndDevice,EndPort,State,Domain
MF0;ib7:MQM8700/U1,Port 1,n1 mlx5_0,Port 1,Active,In-Scope
MF0;ib7:MQM8700/U1,Port 2,n1 mlx5_1,Port 1,Active,In-Scope
MF0;ib7:MQM8700/U1,Port 3,n2 mlx5_0,Port 1,Active,In-Scope
MF0;ib7:MQM8700/U1,Port 4,n3 mlx5_0,Port 1,Disabled,In-Scope
#StartDevice,EndDevice,StartPort,EndPort,State
MF0;ib7:MQM8700/U1,Core 1,Port 21,Blade 2_Port 1/4,Active
""";
        Read read = Read.of(text);
        assertThat(read.cables())
                .containsExactly(
                        "ib7:1 n1_mlx5_0:1", "ib7:2 n1_mlx5_1:1", "ib7:3 n2:1", "ib7:21 Core_1:Blade_2_Port_1/4");
        assertThat(read.switches()).containsExactly("ib7", "Core_1");
        assertThat(read.assumed()).contains("disabled or carry no data (line 5)");
        assertThat(Read.joined(text).hosts()).containsExactly("n1/mlx5_0", "n1/mlx5_1", "n2/mlx5_0");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
HDR | 4xHDR
HDR100 | 2xHDR
56G FDR | 4xFDR
FDR10 | 4xFDR10
1X NDR | 1xNDR
25000 | 25Gbps
400 | 400Gbps
"2,5G" | 2.5Gbps
100000000000 | 100Gbps
""")
    void ratesAreReadAsPeopleWriteThem(String written, String rate) {
        assertThat(Read.of(HEADER + "sw,1,n,1," + written).cables()).containsExactly("sw:1 n:1 " + rate);
    }

    @Test
    void typesAndUnitsLeaveNothingToAssume() {
        Read read = Read.of(
                "A Device,A Port,A Role,Z Device,Z Port,Z Role,Speed (Mbps),Delay (ns)\nx,1,leaf,y,1,server,400,250\nz,,host");
        assertThat(read.cables()).containsExactly("x:1 y:1 0.4Gbps 250ns");
        assertThat(read.hosts()).containsExactly("y", "z");
        assertThat(read.assumed()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
sw,1,b,1 | 3: sw:1 is cabled to b:1 here, but to a:1 on line 2
,2,b,1 | 3: a port has no device
sw,#DIV/0!,b,1 | 3: '#DIV/0!' is a spreadsheet's error
sw,2,#NAME?,1 | 3: '#NAME?' is a spreadsheet's error
`#N/A,2,b,1` | 3: '#N/A' is a spreadsheet's error
sw,2,b,1,quick | 3: 'quick' is not a rate
sw,2,"b,1,\\nsw,3,c,1, | 3: a quote is never closed
""")
    void anErrorNamesItsLine(String row, String message) {
        Read.assertRefused(HEADER + "sw,1,a,1,\n" + row, message);
    }

    @ParameterizedTest
    @ValueSource(strings = {"N/A", "-", "\u2014", "?", "none", "Spare"})
    void aPlaceholderNamesNoDeviceAndNoPort(String placeholder) {
        Read read = Read.of(HEADER + "sw,1,a,%1$s\nsw,2,%1$s,%1$s\nsw,3,%1$s,%1$s".formatted(placeholder));
        assertThat(read.cables()).containsExactly("sw:1 a:1");
        assertThat(read.assumed()).contains("as uncabled (lines 3, 4)", "numbered the ports");
    }

    @Test
    void aCommaThatCouldBeADecimalOneIsReported() {
        String header = "From;To;Latency (us)\n";
        Read read = Read.of(header + "sw;a;1,500");
        assertThat(read.cables()).containsExactly("sw:1 a:1 1.5ms");
        assertThat(read.assumed()).contains("separator of thousands");
        assertThat(Read.of(header + "sw;a;1,5\nsw;b;0,500").assumed()).doesNotContain("separator of thousands");
    }

    @Test
    void anEmptyFileIsCalledEmpty() {
        Read.assertRefused(" \n", " is empty");
    }

    @Test
    void aNameIsTheSameHoweverItsAccentsAreEncoded() {
        assertThat(Read.of(HEADER + "sw,1,n\u00f6,1\nsw,2,no\u0308,2").hosts()).containsExactly("n\u00f6");
    }

    @Test
    void aListWithoutAHeaderIsToldWhichItNeeds() {
        assertThatThrownBy(() -> Read.of("a,1,b,2\nc,1,b,3"))
                .hasMessageContaining("a header such as StartDevice,StartPort,EndDevice,EndPort");
    }
}
